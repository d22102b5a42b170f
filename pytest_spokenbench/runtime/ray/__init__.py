"""Runs the model's replicas and the measuring process on a Ray cluster, with no shared file system.

engine (placement.py) --JSON lines--> driver.py --Ray--> actor.py --JSON lines--> the same child as on one machine
"""
