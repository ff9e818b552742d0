"""The `shotbase` command. Heavy packages are imported inside the commands that use them."""
