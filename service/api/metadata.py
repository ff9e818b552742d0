"""shotbase.v1.Metadata"""
