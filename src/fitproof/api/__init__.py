"""The public functions and classes: each joins the stages below it for one use."""
