name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python tools/run.py lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        bpy: ["4.2", "4.5", "5.3"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.bpy == '5.3' && '3.13' || '3.11' }}
      - name: Install what the bpy wheel loads
        if: runner.os == 'Linux'
        run: >
          sudo apt-get update && sudo apt-get install
          libxi6 libxxf86vm1 libxfixes3 libxrender1 libxkbcommon0 libsm6 libgl1 libegl1
      # Hosted runners have neither the public scenes nor the programs. .ci/run tests with those.
      - run: python tools/run.py test --bpy ${{ matrix.bpy }} -m "not (public or godot or window)"
      - run: python tools/run.py zip --bpy ${{ matrix.bpy }}
      - uses: actions/upload-artifact@v7
        if: runner.os == 'Linux' && matrix.bpy == '4.2'
        with:
          archive: false # Or it would be a zip of the zip, which Blender cannot install.
          path: dist/shadow_reach.zip
