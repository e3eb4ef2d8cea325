"""What the tools that measure accuracy and fit the score share."""
