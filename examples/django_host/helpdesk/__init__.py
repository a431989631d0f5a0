"""A help desk whose staff set up ticket routing by chat."""
