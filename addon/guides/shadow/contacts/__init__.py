"""When a shadow touches obstacles. `search.py` finds that, and `contact_list.py` stores it."""
