"""Runs the model's replicas and the measuring process on a Ray cluster, with no shared file system.

engine (cluster.py, remote.py) --JSON lines--> driver.py --Ray--> actor.py --JSON lines--> the usual child process
"""
