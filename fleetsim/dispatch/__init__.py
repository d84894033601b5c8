"""The rules of truckload dispatch."""
