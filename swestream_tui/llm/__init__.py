"""Talking to models: one client, one tool loop, and the budgets around them."""
