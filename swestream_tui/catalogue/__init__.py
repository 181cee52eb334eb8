"""Finished tasks as the store holds them: choosing among them, and checking them again."""
