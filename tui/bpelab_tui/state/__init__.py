"""What the app holds while it runs: the session, and the saving of it."""
