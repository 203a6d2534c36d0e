"""The web page and the API reference. Both are static files that call the API."""
