"""What is decided by running: builds, test runs before and after the fix, the image audit, controls and strength."""
