"""False alarms of the drift check, and its power on planted shifts, beside Evidently."""
