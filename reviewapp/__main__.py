from reviewapp.cli import main

main()
