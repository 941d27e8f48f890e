"""What a declaration may say, as the option classes that check it."""
