"""Running a `Pipeline`: from text to ids and back, and why each token is as it is."""
