"""Plain-text helpers that every stage may use."""
