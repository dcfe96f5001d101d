"""The community search: arrays in, labels out.

It maximises one objective: the weight inside communities, less the sum over terms `t` and
communities `c` of `sign[t] * (mass of c in term t) ** 2`.
"""
