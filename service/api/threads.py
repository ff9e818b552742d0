"""shotbase.v1.Threads"""
