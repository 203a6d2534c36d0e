"""Who may do what: API keys, their scopes, and the gate that every request passes."""
