"""Whether the report foretells what a model gets on later rows and new subjects."""
