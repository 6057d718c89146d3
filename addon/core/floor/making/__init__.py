"""Makes a `Surface` from a level's faces: first its tiles, then their links, then its outline."""
