"""Finding objects in pictures, and turning them into feature vectors."""
