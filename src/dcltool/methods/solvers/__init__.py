"""The optimisers under the linear methods. Validation calls them many thousands of times."""
