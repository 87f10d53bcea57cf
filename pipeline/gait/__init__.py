"""From a tracked body to gait events, strides and their measures."""
