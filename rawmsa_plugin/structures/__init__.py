"""Users' structures: reading them, mapping them to a query, and measuring them."""
