"""The stored results of profiles, resamplings, outlier searches and comparisons."""
