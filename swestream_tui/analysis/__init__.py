"""What a change declares and what its tests need from it, read from the syntax trees of its files."""
