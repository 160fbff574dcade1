"""Running student code in a sandbox. Nothing here imports anything that knows an answer."""
