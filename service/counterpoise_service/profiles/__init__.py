"""Why a table is hard, and what to try on it."""
