"""Why a model scored a row as it did, and its rules in words."""
