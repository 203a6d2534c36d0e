"""The default request against other tools, on tables that had no part in its tuning."""
