"""Speed and accuracy of profiles."""
