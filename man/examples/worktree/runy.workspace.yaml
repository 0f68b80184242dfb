# Off until `runy ns on review`, so that the second checkout doesn't go on to make a third.
namespaces:
  review: {active: false}
