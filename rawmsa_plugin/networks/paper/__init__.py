"""The networks of the rawMSA paper (Mirabello and Wallner, 2019)."""
