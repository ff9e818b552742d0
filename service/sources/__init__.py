"""The files that videos come from: watched, uploaded, changed or gone."""
