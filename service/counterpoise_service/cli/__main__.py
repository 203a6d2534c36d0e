from counterpoise_service.cli import main

main()
