"""The Learn screen: `screen` wires it, `model` works out what it shows, `rows` draws that."""
