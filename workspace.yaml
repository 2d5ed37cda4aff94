load_from:
  - python_module:
      module_name: lsc_platform.definitions
      location_name: lsc_platform
