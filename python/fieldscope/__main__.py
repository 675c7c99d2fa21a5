"""`python -m fieldscope`, for where pip's folder of commands is not on the PATH."""

from _fieldscope_launch import main

main()
