"""What type each column of an upload has."""
