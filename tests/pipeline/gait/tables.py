"""Stride tables in gaitndd's format, of made-up people."""

import numpy as np


def stride_rows(count=60, stride_s=1.1, swing_share=0.36, jitter_s=0.02, seed=0):
    random = np.random.default_rng(seed)
    strides = random.normal(stride_s, jitter_s, (count, 2)).round(4)
    swings = random.normal(swing_share * stride_s, jitter_s / 2, (count, 2)).round(4)
    support = strides[:, :1] - swings.sum(axis=1, keepdims=True)
    share = 100 * swings / strides
    columns = [strides, swings, share, strides - swings, 100 - share, support]
    return np.hstack([20 + strides[:, :1].cumsum(axis=0), *columns, 100 * support / strides[:, :1]])


def write_table(path, rows, **options):
    np.savetxt(path, rows, **{"fmt": "%.4f", "delimiter": "\t"} | options)
    return path
