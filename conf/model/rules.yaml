name: rules
