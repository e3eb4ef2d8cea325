"""The API's routes, by subject. They parse, call and answer."""
