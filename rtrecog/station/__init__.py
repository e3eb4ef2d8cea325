"""The loop that joins a source, a recogniser and its sinks."""
