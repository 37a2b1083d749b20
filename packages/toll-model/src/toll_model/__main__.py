"""`python -m toll_model`, which is how torchrun starts it."""

from toll_model.cli import main

main(prog_name="toll-model")
