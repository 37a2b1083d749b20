"""VL-SAT's oracle branch, which sees images and text in training only, and what feeds it."""
