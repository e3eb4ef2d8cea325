"""The parts of `tools/benchmark.py`. A suite yields Markdown tables, and its docstring introduces them."""
