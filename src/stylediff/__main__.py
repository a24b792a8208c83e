from stylediff.cli import main

main()
