"""shotbase.v1.Jobs"""
