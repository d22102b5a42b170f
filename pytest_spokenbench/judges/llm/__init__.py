"""A hosted language model as a judge: prompts, requests to each provider, and reading the verdict."""
