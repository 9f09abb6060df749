"""Inference, storage, reuse and summaries of a show's fit."""
