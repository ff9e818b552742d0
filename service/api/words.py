"""shotbase.v1.Words"""
