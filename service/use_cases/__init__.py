"""What users do, over plain values. The modules at this level are what the groups share."""
