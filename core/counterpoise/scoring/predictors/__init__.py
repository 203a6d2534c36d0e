"""What each kind of learner becomes once fitted: plain arrays, and the kernel that reads them."""
